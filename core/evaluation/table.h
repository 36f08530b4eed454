// A table of text, written for a terminal, for Markdown or for a page.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace earmark {

struct Cell {
  std::string text;
  std::string aside;  // What the text is compared with or qualified by, if anything.
};

struct Table {
  // The first is the heading. All have the same length.
  std::vector<std::vector<Cell>> rows;
  // So many columns name the row. The others hold figures, and are aligned to the right.
  std::size_t name_columns = 1;

  [[nodiscard]] std::string AsText() const;
  // For the program's own words only: nothing is escaped.
  [[nodiscard]] std::string AsMarkdown() const;
  [[nodiscard]] std::string AsHtml() const;
};

// `text` as the content of an HTML or SVG element.
[[nodiscard]] std::string EscapeMarkup(std::string_view text);

}  // namespace earmark
