// A Comparison for people: in the terminal, and as a page.
#include <algorithm>

#include "core/format.hpp"
#include "machine/views/compare/tables.hpp"
#include "machine/views/compare/views.hpp"
#include "machine/views/labels.hpp"
#include "view/page.hpp"

namespace gpudyno {
namespace {

/// With more, each case shows the spread of its ratios instead.
constexpr std::size_t most_side_by_side = 8;
constexpr std::size_t most_panels = 18;

std::vector<const ComparedCase*> cases_of(const Comparison& comparison, const Panel& panel,
                                          bool prominent) {
  std::vector<const ComparedCase*> cases;
  for (const ComparedCase& one : panel.cases) {
    if (is_prominent(comparison, one) == prominent) cases.push_back(&one);
  }
  return cases;
}

/// GPUs before processors. Of too many, those with a regression come first.
std::vector<const Panel*> panels_to_show(const Comparison& comparison) {
  std::vector<const Panel*> panels;
  for (const Panel& panel : comparison.panels) {
    const auto present = [](const ComparedDevice& one) { return one.device != nullptr; };
    if (std::ranges::count_if(panel.devices, present) > 1) panels.push_back(&panel);
  }
  std::ranges::stable_partition(
      panels, [](const Panel* panel) { return !panel->devices.front().device->spec.is_cpu(); });
  if (panels.size() <= most_panels) return panels;
  std::ranges::stable_partition(panels, [](const Panel* panel) {
    return std::ranges::any_of(panel->cases, [](const ComparedCase& one) {
      return std::ranges::any_of(one.contrasts, &Contrast::regression);
    });
  });
  panels.resize(most_panels);
  return panels;
}

std::string panels_left_out(const Comparison& comparison) {
  if (comparison.panels.size() <= most_panels) return "";
  return formatted("At most {} of the baseline's {} devices are shown; --csv holds them all.",
                   most_panels, comparison.panels.size());
}

std::string panel_title(const Comparison& comparison, const Panel& panel) {
  const ComparedDevice& base = panel.devices.front();
  return formatted("Against {}, {}", describe_compared(comparison, base), base.device->spec.name);
}

std::string render_panel(const Comparison& comparison, const Panel& panel, const Style& style) {
  const std::vector<const ComparedCase*> cases = cases_of(comparison, panel, true);
  const std::size_t count = panel.devices.size();
  std::string text = style.paint(panel_title(comparison, panel), Tone::strong) + "\n";
  if (count > most_side_by_side) {
    return text + "\n" +
           render_table(spread_rows(comparison, panel, cases), spread_alignment, style);
  }
  text += render_table(device_rows(comparison, panel), "llll", style);
  // Devices that do not fit side by side continue below.
  for (std::size_t first = 1; first < count;) {
    std::size_t last = first + 1;
    while (last < count && table_width(side_by_side_rows(cases, first, last + 1)) <= style.columns)
      ++last;
    text += "\n" + render_table(side_by_side_rows(cases, first, last),
                                side_by_side_alignment(last - first), style);
    first = last;
  }
  return text;
}

/// A bar for each device's speed, in groups by headline.
void add_bars(Page& page, const Comparison& comparison, const Panel& panel,
              const std::vector<const ComparedCase*>& cases) {
  const auto label_of = [&](std::size_t i) {
    const std::string& name = panel.devices[i].device->spec.name;
    const auto namesakes = std::ranges::count_if(panel.devices, [&](const ComparedDevice& one) {
      return one.device != nullptr && one.device->spec.name == name;
    });
    return namesakes == 1 ? name : describe_compared(comparison, panel.devices[i]);
  };
  std::vector<Row> rows;
  for (const ComparedCase* one : cases) {
    if (!one->model->headline || one->contrasts.front().measured == nullptr) continue;
    double fastest = 1;
    for (const Contrast& contrast : one->contrasts) {
      if (contrast.ratio) fastest = std::max(fastest, contrast.ratio->median);
    }
    for (std::size_t i = 0; i < one->contrasts.size(); ++i) {
      const Contrast& contrast = one->contrasts[i];
      if (contrast.measured == nullptr || !contrast.measured->seconds) continue;
      const Measurement& measured = *contrast.measured;
      rows.push_back(
          {{i == 0 ? measured.subject.benchmark + ", " + describe_case(measured.subject) : ""},
           {label_of(i), Tone::faint},
           {format_figure(measured, measured.figure()), Tone::plain,
            (contrast.ratio ? contrast.ratio->median : 1) / fastest}});
    }
  }
  page.bars(rows);
}

void add_ratio_plot(Page& page, const std::vector<const ComparedCase*>& cases) {
  Plot plot{.title = "Each headline's ratios, from the lowest to the highest",
            .x = {"rank"},
            .y = {"ratio to the baseline"},
            .wide = true};
  for (const ComparedCase* one : cases) {
    if (!one->model->headline) continue;
    std::vector<double> ratios;
    for (const Contrast& contrast : one->contrasts) {
      if (contrast.ratio) ratios.push_back(contrast.ratio->median);
    }
    std::ranges::sort(ratios);
    Series& line = plot.series.emplace_back(
        Series{one->model->subject.benchmark + " " + describe_case(one->model->subject)});
    for (const double ratio : ratios)
      line.points.push_back({static_cast<double>(line.points.size() + 1), ratio});
  }
  page.plot(plot);
}

void add_panel(Page& page, const Comparison& comparison, const Panel& panel) {
  const std::size_t count = panel.devices.size();
  const bool many = count > most_side_by_side;
  const auto add_table = [&](const std::vector<const ComparedCase*>& cases) {
    if (many) {
      page.table(spread_rows(comparison, panel, cases), spread_alignment);
    } else {
      page.table(side_by_side_rows(cases, 1, count), side_by_side_alignment(count - 1));
    }
  };
  const std::vector<const ComparedCase*> cases = cases_of(comparison, panel, true);
  page.heading(panel_title(comparison, panel));
  if (!many) page.table(device_rows(comparison, panel), "llll", 0);
  add_table(cases);
  if (many) {
    add_ratio_plot(page, cases);
  } else {
    add_bars(page, comparison, panel, cases);
  }
  const std::vector<const ComparedCase*> others = cases_of(comparison, panel, false);
  if (others.empty()) return;
  page.begin_fold("The other measurements");
  add_table(others);
  page.end_fold();
}

}  // namespace

std::string comparison_to_terminal(const Comparison& comparison, const Style& style) {
  std::string text;
  for (const Panel* panel : panels_to_show(comparison))
    text += render_panel(comparison, *panel, style) + "\n";
  text += style.wrap(panels_left_out(comparison), 0, Tone::faint);
  const std::vector<Cell> remarks = comparison_remarks(comparison, 12);
  for (const Cell& remark : remarks) text += style.wrap(remark.text, 0, remark.tone);
  const Cell summary = comparison_summary(comparison);
  return text + (remarks.empty() ? "" : "\n") + style.wrap(summary.text, 0, summary.tone);
}

std::string comparison_to_html(const Comparison& comparison) {
  Page page(formatted("gpudyno compare: {} results", comparison.results.size()));
  const Cell summary = comparison_summary(comparison);
  page.callout(summary.text,
               "A ratio is of speeds, so over 1 is faster than the baseline. A difference that "
               "noise could explain is a tie.",
               panels_left_out(comparison), summary.tone);
  for (const Cell& remark : comparison_remarks(comparison, 40))
    page.paragraph(remark.text, remark.tone);
  for (const Panel* panel : panels_to_show(comparison)) add_panel(page, comparison, *panel);
  return page.html();
}

}  // namespace gpudyno
