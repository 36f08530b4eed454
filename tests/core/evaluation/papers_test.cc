#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/evaluation/papers/comparison.h"

namespace earmark::papers {
namespace {

using testing::HasSubstr;

TEST(Papers, EachFigureStandsBesideThePapersOwn) {
  VerificationTables ours{};
  ours.clean_enrolment[5][0] = {1, 2, 3, 4, 5, 6};
  ours.noisy_enrolment[11][1] = {6, 5, 4, 3, 2, 1};
  ours.heterogeneous = {{{10}, {20}}};
  const std::string text = AsMarkdown(ours);
  const auto table = [&](const std::string& heading) {
    const std::size_t start = text.find(heading);
    return text.substr(start, text.find('#', start) - start);
  };
  EXPECT_THAT(table("table 1: male, clean"),
              HasSubstr("| car, 5 dB | 1.0 (14.5) | 2.0 (9.3) | 3.0 (6.7) | 4.0 (3.6) | 5.0 (3.0) "
                        "| 6.0 |\n"));
  EXPECT_THAT(table("table 4: female, noisy"),
              HasSubstr("| crowd, 15 dB | 6.0 (18.6) | 5.0 (11.6)"));
  EXPECT_THAT(table("means"), HasSubstr("| heterogeneous | 15.0 (30.3) |"));
}

}  // namespace
}  // namespace earmark::papers
