/* The discovery and coverage curves, as SVG. */
#include "report.h"

#include <math.h>

enum { WIDTH = 480, HEIGHT = 220, LEFT = 56, RIGHT = 24, TOP = 12, BOTTOM = 30, SEGMENTS = 24 };

static double most_x, most_y; /* of the chart that is being drawn */

static double
across(double x)
{
	return LEFT + x / most_x * (WIDTH - LEFT - RIGHT);
}

static double
down(double y)
{
	return HEIGHT - BOTTOM - y / most_y * (HEIGHT - BOTTOM - TOP);
}

static void
add_point(char verb, double x, double y)
{
	put("%c%.1f %.1f", verb, across(x), down(y));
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

static void
add_axes(const char *label, double last_x, double last_y)
{
	double step_x = tick_step(last_x), step_y = tick_step(last_y);
	int rows = (int)ceil(fmax(last_y, 1) / step_y);

	most_x = fmax(last_x, 1);
	most_y = rows * step_y;
	put("<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">", WIDTH, HEIGHT, label);
	for (int row = 0; row <= rows; row++) {
		double y = down(row * step_y);

		put("<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, y, WIDTH - RIGHT);
		add_tick("y", LEFT - 8, y + 4, row * step_y);
	}
	for (int column = 0; column * step_x <= most_x; column++)
		add_tick("x", across(column * step_x), HEIGHT - 6, column * step_x);
}

/* The fitted curve, from one multiple of the effort so far to another. */
static void
add_fit(const struct growth *growth, double exponent, double from, double to, char verb)
{
	for (int i = 0; i <= SEGMENTS; i++) {
		double share = from + (to - from) * i / SEGMENTS;

		add_point((char)(i ? 'L' : verb), share * growth->effort,
		          (double)growth->found.len * pow(share, fmin(exponent, 1)));
	}
}

static void
add_discovery(const struct growth *growth)
{
	double bugs = (double)growth->found.len, drawn = -1;

	put("<figure id=\"discovery\"><h2>Discovery <small>bugs by %s</small></h2>",
	    strcmp(growth->unit, "programs") ? growth->unit : "runs");
	add_axes("Bugs found against effort", 2 * growth->effort,
	         bugs + doubling_yield(growth->high));
	put("<path class=\"band\" d=\"");
	add_fit(growth, growth->high, 1, 2, 'M');
	add_fit(growth, growth->low, 2, 1, 'L');
	put("\"/><path class=\"fit\" d=\"");
	add_fit(growth, growth->exponent, 1, 2, 'M');
	put("\"/>");
	put("<path class=\"curve\" d=\"");
	add_point('M', 0, 0);
	for (size_t i = 0; i < growth->found.len; i++) {
		double x = across(growth->found.at[i]);

		if (x - drawn >= 0.5 || i + 1 == growth->found.len) {
			put("H%.1fV%.1f", x, down((double)i + 1));
			drawn = x;
		}
	}
	put("H%.1f\"/></svg><figcaption>%s</figcaption></figure>\n", across(growth->effort),
	    growth_sentence("runs"));
}

static void
add_coverage(struct moment end)
{
	double drawn = -1;

	put("<figure id=\"coverage\"><h2>Coverage <small>edges by runs</small></h2>");
	add_axes("Edges reached against runs", end.programs, end.edges);
	put("<path class=\"curve\" d=\"");
	for (size_t i = 0; i < report.stats.timeline.len; i++) {
		struct moment at = report.stats.timeline.at[i];

		if (across(at.programs) - drawn >= 1 || i + 1 == report.stats.timeline.len) {
			add_point(i ? 'L' : 'M', at.programs, at.edges);
			drawn = across(at.programs);
		}
	}
	put("h0\"/></svg><figcaption>%s edges of the target were reached.</figcaption></figure>\n",
	    fz_digits((size_t)end.edges).text);
}

/* A few bugs, a bug for each finding, or coverage that never grew make no curve worth a look. */
void
add_charts(void)
{
	const struct stats *stats = &report.stats;

	put("<section class=\"charts\">\n");
	if (report.growth.fitted && report.growth.effort > (double)report.growth.found.len)
		add_discovery(&report.growth);
	for (size_t i = 0; i < stats->timeline.len; i++) {
		struct moment at = stats->timeline.at[i];

		if (at.edges > 0 && at.edges < stats->end.edges &&
		    at.programs < stats->end.programs) {
			add_coverage(stats->end);
			break;
		}
	}
	put("</section>\n");
}
