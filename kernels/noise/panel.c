#include "kernels/noise/panel.h"

// Of the tolerance.
static const double NODES_SHARE = 0.5, PANELS_SHARE = 0.45, CUT_OFF_SHARE = 0.04;

// P₀(x) to P₁₅(x).
static void legendre(double x, double p[PANEL_NODES]) {
    p[0] = 1, p[1] = x;
    for (int k = 2; k < PANEL_NODES; k++)
        p[k] = ((2 * k - 1) * x * p[k - 1] - (k - 1) * p[k - 2]) / k;
}

// With n nodes, they are the zeros of (1 − x²)·P′ₙ₋₁ ∝ x·Pₙ₋₁ − Pₙ₋₂, whose derivative is n·Pₙ₋₁.
static void place_nodes(Quadrature *rule) {
    enum { N = PANEL_NODES, NEWTON_STEPS = 6 };
    for (int j = 0; j < N; j++) {
        double x = -cos(PI * j / (N - 1)), p[N];
        for (int step = 0; step < NEWTON_STEPS; step++) {
            legendre(x, p);
            x -= (x * p[N - 1] - p[N - 2]) / (N * p[N - 1]);
        }
        rule->place[j] = (1 + x) / 2;
        rule->weight[j] = 1 / (N * (N - 1) * p[N - 1] * p[N - 1]);
        for (int k = N - NULL_RULES; k < N; k++) // the rule gives the last polynomial a norm of its own
            rule->null[N - 1 - k][j] = rule->weight[j] * p[k] * sqrt(k == N - 1 ? k : 2 * k + 1);
    }
}

Quadrature quadrature_of(const Plan *plan) {
    Quadrature rule = {.budget = PANELS_SHARE * plan->tolerance,
                       .height = plan->observable_norm,
                       .relative = plan->mode == MODE_FLOQUET && plan->quantity == FLOQUET_LOSS};
    place_nodes(&rule);
    // A relative error has no largest value to go by, so the tails may be a hundred times the mean.
    double range = rule.relative ? 100 : 2 * rule.height;
    int tenths = 30;
    do {
        rule.reach = tenths++ / 10.0;
        rule.cut_off_error = range * erfc(rule.reach / sqrt(2));
    } while (rule.cut_off_error > CUT_OFF_SHARE * plan->tolerance);
    rule.lines = line_widths(plan);
    // Lines that are narrower than the budget cannot matter.
    rule.lines.widest_panel = fmax(rule.lines.widest_panel, PANEL_NODES * rule.budget / rule.height);
    return rule;
}

// Where lines may be very narrow, the rounding of single precision would pass for their tails.
void suit_to_quadrature(Plan *inner, const Quadrature *rule) {
    inner->tolerance *= NODES_SHARE;
    if (inner->precision == PRECISION_AUTO && rule->lines.narrowest < 0.01)
        inner->precision = PRECISION_DOUBLE;
}
