/* The discovery and coverage curves, as SVG. */
#include "report.h"

#include <math.h>

enum { WIDTH = 480, HEIGHT = 220, LEFT = 44, RIGHT = 16, TOP = 10, BOTTOM = 24, SEGMENTS = 24 };

struct chart {
	struct fz_buf *out;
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
	fz_buf_printf(chart->out, "%c%.1f %.1f", verb, across(chart, x), down(chart, y));
}

/* A round step that gives at most five ticks. */
static double
tick_step(double most)
{
	double least = fmax(most / 5, 1), power = pow(10, floor(log10(least)));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void
add_tick(const struct chart *chart, const char *class, double x, double y, double value)
{
	double unit = value >= 1e6 ? 1e6 : value >= 1e3 ? 1e3 : 1;

	fz_buf_printf(chart->out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">%g%s</text>", class, x,
	              y, value / unit,
	              unit == 1e6   ? "M"
	              : unit == 1e3 ? "k"
	                            : "");
}

static struct chart
begin(struct fz_buf *out, const char *label, double most_x, double most_y)
{
	double step_x = tick_step(most_x), step_y = tick_step(most_y);
	int rows = (int)ceil(fmax(most_y, 1) / step_y);
	struct chart chart = { out, fmax(most_x, 1), rows * step_y };

	fz_buf_printf(out, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">", WIDTH,
	              HEIGHT, label);
	for (int row = 0; row <= rows; row++) {
		double y = down(&chart, row * step_y);

		fz_buf_printf(out, "<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, y,
		              WIDTH - RIGHT);
		add_tick(&chart, "y", LEFT - 8, y + 4, row * step_y);
	}
	for (int column = 0; column * step_x <= chart.most_x; column++)
		add_tick(&chart, "x", across(&chart, column * step_x), HEIGHT - 6, column * step_x);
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
add_discovery_chart(struct fz_buf *out, const struct growth *growth)
{
	double bugs = (double)growth->found.len, drawn = -1;
	struct chart chart =
		begin(out, "Bugs found against effort", growth->effort * (growth->fitted ? 2 : 1),
	              bugs + (growth->fitted ? doubling_yield(growth, growth->high) : 0));

	if (growth->fitted) {
		fz_buf_puts(out, "<path class=\"band\" d=\"");
		add_fit(&chart, growth, growth->high, 1, 2, 'M');
		add_fit(&chart, growth, growth->low, 2, 1, 'L');
		fz_buf_puts(out, "\"/><path class=\"fit\" d=\"");
		add_fit(&chart, growth, growth->exponent, 1, 2, 'M');
		fz_buf_puts(out, "\"/>");
	}
	fz_buf_puts(out, "<path class=\"curve\" d=\"");
	add_point(&chart, 'M', 0, 0);
	for (size_t i = 0; i < growth->found.len; i++) {
		double x = across(&chart, growth->found.at[i]);

		if (x - drawn >= 0.5 || i + 1 == growth->found.len) {
			fz_buf_printf(out, "H%.1fV%.1f", x, down(&chart, (double)i + 1));
			drawn = x;
		}
	}
	fz_buf_printf(out, "H%.1f\"/></svg>", across(&chart, growth->effort));
}

void
add_coverage_chart(struct fz_buf *out, const struct stats *stats)
{
	struct moment end = stats->end;
	struct chart chart =
		begin(out, "Edges reached against programs run", end.programs, end.edges);
	double drawn = -1;

	fz_buf_puts(out, "<path class=\"curve\" d=\"");
	for (size_t i = 0; i < stats->timeline.len; i++) {
		struct moment at = stats->timeline.at[i];

		if (across(&chart, at.programs) - drawn >= 1 || i + 1 == stats->timeline.len) {
			add_point(&chart, i ? 'L' : 'M', at.programs, at.edges);
			drawn = across(&chart, at.programs);
		}
	}
	fz_buf_puts(out, "h0\"/></svg>");
}
