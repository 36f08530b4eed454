#include "core/evaluation/table.h"

#include <algorithm>
#include <format>
#include <ranges>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

namespace earmark {

std::string Table::AsText() const {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (auto [width, cell] : std::views::zip(widths, row)) {
      width = std::max({width, cell.text.size(), cell.aside.size()});
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (const auto part : {&Cell::text, &Cell::aside}) {
      std::string line;
      for (std::size_t i = 0; i < row.size(); ++i) {
        line += i < name_columns ? std::format("{:<{}}  ", row[i].*part, widths[i])
                                 : std::format("{:>{}}  ", row[i].*part, widths[i]);
      }
      absl::StripTrailingAsciiWhitespace(&line);
      if (!line.empty()) text += line + '\n';
    }
  }
  return text;
}

std::string Table::AsMarkdown() const {
  std::string text;
  for (const auto& row : rows) {
    for (const Cell& cell : row) {
      text += "| " + cell.text + (cell.aside.empty() ? " " : " (" + cell.aside + ") ");
    }
    text += "|\n";
    if (&row != &rows.front()) continue;
    for (std::size_t i = 0; i < row.size(); ++i) text += i < name_columns ? "|---" : "|--:";
    text += "|\n";
  }
  return text;
}

std::string Table::AsHtml() const {
  std::string html = "<table>\n";
  for (const auto& row : rows) {
    html += row.front().text.empty() ? "<tr>" : "<tr class=first>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      html +=
          std::format("<{0}{1}>{2}<small>{3}</small></{0}>", &row == &rows.front() ? "th" : "td",
                      i < name_columns ? " class=name" : "", EscapeMarkup(row[i].text),
                      EscapeMarkup(row[i].aside));
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string EscapeMarkup(std::string_view text) {
  return absl::StrReplaceAll({text.data(), text.size()},
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

}  // namespace earmark
