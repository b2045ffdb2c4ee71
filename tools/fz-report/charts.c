/* The discovery and coverage curves, as SVG. */
#include "report.h"

#include <math.h>

enum { WIDTH = 480, HEIGHT = 220, LEFT = 44, RIGHT = 16, TOP = 10, BOTTOM = 24, SEGMENTS = 24 };

struct chart {
	double most_x, most_y;
};

static double
across(const struct chart *chart, double x)
{
	return LEFT + x / chart->most_x * (WIDTH - LEFT - RIGHT);
}

static double
down(const struct chart *chart, double y)
{
	return HEIGHT - BOTTOM - y / chart->most_y * (HEIGHT - BOTTOM - TOP);
}

static void
add_point(const struct chart *chart, char verb, double x, double y)
{
	put("%c%.1f %.1f", verb, across(chart, x), down(chart, y));
}

/* A round step that gives at most five ticks. */
static double
tick_step(double most)
{
	double least = fmax(most / 5, 1), power = pow(10, floor(log10(least)));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void
add_tick(const char *class, double x, double y, double value)
{
	double unit = value >= 1e6 ? 1e6 : value >= 1e3 ? 1e3 : 1;

	put("<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">%g%s</text>", class, x, y, value / unit,
	    unit == 1e6   ? "M"
	    : unit == 1e3 ? "k"
	                  : "");
}

static struct chart
begin(const char *label, double most_x, double most_y)
{
	double step_x = tick_step(most_x), step_y = tick_step(most_y);
	int rows = (int)ceil(fmax(most_y, 1) / step_y);
	struct chart chart = { fmax(most_x, 1), rows * step_y };

	put("<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">", WIDTH, HEIGHT, label);
	for (int row = 0; row <= rows; row++) {
		double y = down(&chart, row * step_y);

		put("<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, y, WIDTH - RIGHT);
		add_tick("y", LEFT - 8, y + 4, row * step_y);
	}
	for (int column = 0; column * step_x <= chart.most_x; column++)
		add_tick("x", across(&chart, column * step_x), HEIGHT - 6, column * step_x);
	return chart;
}

/* The fitted curve, from one multiple of the effort so far to another. */
static void
add_fit(const struct chart *chart, const struct growth *growth, double exponent, double from,
        double to, char verb)
{
	for (int i = 0; i <= SEGMENTS; i++) {
		double share = from + (to - from) * i / SEGMENTS;

		add_point(chart, (char)(i ? 'L' : verb), share * growth->effort,
		          (double)growth->found.len * pow(share, fmin(exponent, 1)));
	}
}

void
add_discovery_chart(void)
{
	const struct growth *growth = &report.growth;
	double bugs = (double)growth->found.len, drawn = -1;
	struct chart chart =
		begin("Bugs found against effort", growth->effort * (growth->fitted ? 2 : 1),
	              bugs + (growth->fitted ? doubling_yield(growth, growth->high) : 0));

	if (growth->fitted) {
		put("<path class=\"band\" d=\"");
		add_fit(&chart, growth, growth->high, 1, 2, 'M');
		add_fit(&chart, growth, growth->low, 2, 1, 'L');
		put("\"/><path class=\"fit\" d=\"");
		add_fit(&chart, growth, growth->exponent, 1, 2, 'M');
		put("\"/>");
	}
	put("<path class=\"curve\" d=\"");
	add_point(&chart, 'M', 0, 0);
	for (size_t i = 0; i < growth->found.len; i++) {
		double x = across(&chart, growth->found.at[i]);

		if (x - drawn >= 0.5 || i + 1 == growth->found.len) {
			put("H%.1fV%.1f", x, down(&chart, (double)i + 1));
			drawn = x;
		}
	}
	put("H%.1f\"/></svg>", across(&chart, growth->effort));
}

void
add_coverage_chart(void)
{
	struct moment end = report.stats.end;
	struct chart chart = begin("Edges reached against programs run", end.programs, end.edges);
	double drawn = -1;

	put("<path class=\"curve\" d=\"");
	for (size_t i = 0; i < report.stats.timeline.len; i++) {
		struct moment at = report.stats.timeline.at[i];

		if (across(&chart, at.programs) - drawn >= 1 ||
		    i + 1 == report.stats.timeline.len) {
			add_point(&chart, i ? 'L' : 'M', at.programs, at.edges);
			drawn = across(&chart, at.programs);
		}
	}
	put("h0\"/></svg>");
}
