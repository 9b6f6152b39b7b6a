"""A result's figures."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from riskgain.errors import InputError, suggestion
from riskgain.records import Record
from riskgain.records.subgroups import subgroup_label
from riskgain.report.catalogue import FIGURES, available
from riskgain.report.lookup import Lookup
from riskgain.report.tex_setting import without_tex
from riskgain.typing import Code

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Names = str | Sequence[str] | None


class Plots:
    """The figures of a result. Each draws on `ax`, or on a new figure, and returns the Axes.

    Where a figure overlays models, `model` is a name or a list of them, and the default is the
    first eight. Where it shows one, the default is the first that has a reference.
    """

    def __init__(self, record: Record) -> None:
        self._look = Lookup(record)

    @property
    def available(self) -> list[str]:
        """The names of the figures that this result can draw."""
        return available(self._look)

    def __repr__(self) -> str:
        return f"Figures: {', '.join(self.available) or 'none'}"

    def roc(self, ax: "Axes | None" = None, *, model: Names = None) -> "Axes":
        """ROC curves."""
        return self._draw("performance", "roc", ax, model)

    def calibration(
        self, ax: "Axes | None" = None, *, model: Names = None, subgroup: Code | None = None
    ) -> "Axes":
        """Calibration curves with their bands, and the observed risk in each tenth."""
        return self._draw_within(subgroup, "calibration", ax, model)

    def decision(
        self, ax: "Axes | None" = None, *, model: Names = None, subgroup: Code | None = None
    ) -> "Axes":
        """Decision curves, beside treating all and treating none."""
        return self._draw_within(subgroup, "decision", ax, model)

    def decision_gain(
        self, ax: "Axes | None" = None, *, model: Names = None, subgroup: Code | None = None
    ) -> "Axes":
        """The difference between two decision curves, with its band."""
        return self._draw_within(subgroup, "decision_gain", ax, model)

    def auc_over_time(self, ax: "Axes | None" = None, *, model: Names = None) -> "Axes":
        """The AUC at each horizon."""
        return self._draw("performance", "auc_over_time", ax, model)

    def distribution(self, ax: "Axes | None" = None, *, model: Names = None) -> "Axes":
        """Risks or scores in each outcome group."""
        return self._draw("distributions", "distribution", ax, model)

    def marker_risk(self, ax: "Axes | None" = None, *, model: str | None = None) -> "Axes":
        """Risk against a single marker, over the marker's distribution by outcome."""
        return self._draw("distributions", "marker_risk", ax, model)

    def spline(
        self, ax: "Axes | None" = None, *, model: str | None = None, term: str | None = None
    ) -> "Axes":
        """The odds or hazard ratio along a spline. `term` is its predictor, such as "age"."""
        return self._draw("splines", "spline", ax, model, term)

    def reclassification(self, ax: "Axes | None" = None, *, model: str | None = None) -> "Axes":
        """The reclassification table as a grid, shaded by observed risk."""
        return self._draw("reclassification", "reclassification", ax, model)

    def predictiveness(self, ax: "Axes | None" = None, *, model: str | None = None) -> "Axes":
        """One model's predictiveness curve, with the areas of necessity and sufficiency."""
        return self._draw("predictiveness", "predictiveness", ax, model)

    def predictiveness_by_outcome(
        self, ax: "Axes | None" = None, *, model: str | None = None
    ) -> "Axes":
        """One model's curves for events and non-events, with Tjur's coefficient and AARD."""
        return self._draw("predictiveness", "predictiveness_by_outcome", ax, model)

    def predictiveness_overlay(self, ax: "Axes | None" = None, *, model: Names = None) -> "Axes":
        """The models' predictiveness curves together."""
        return self._draw("predictiveness", "predictiveness_overlay", ax, model)

    def subgroups(
        self, ax: "Axes | None" = None, *, model: str | None = None, measure: str | None = None
    ) -> "Axes":
        """A model's gain in each subgroup; by default, in AUC."""
        return self._draw("intervals", "subgroups", ax, model, measure)

    def sites(
        self, ax: "Axes | None" = None, *, model: str | None = None, measure: str | None = None
    ) -> "Axes":
        """A model's gain at each site, pooled, and at a new site; by default, in AUC."""
        return self._draw("intervals", "sites", ax, model, measure)

    def forest(self, ax: "Axes | None" = None, *, measure: str | None = None) -> "Axes":
        """The gain of each leading marker or model: in AUC, or without a base, its EV."""
        return self._draw("intervals", "forest", ax, measure)

    def volcano(self, ax: "Axes | None" = None, *, measure: str | None = None) -> "Axes":
        """Every marker's gain against its significance, with the leaders labelled."""
        return self._draw("screens", "volcano", ax, measure)

    def necessity_sufficiency(self, ax: "Axes | None" = None) -> "Axes":
        """Every marker's degree of sufficiency against its degree of necessity."""
        return self._draw("screens", "necessity_sufficiency", ax)

    def power(
        self, ax: "Axes | None" = None, *, measure: Names = None, x: str | None = None
    ) -> "Axes":
        """Power against the setting `x`, such as `or_marker`, `n` or `prevalence`.

        Several tests are drawn at the first value of any other setting. One test is drawn at each.
        """
        return self._draw("planning", "power", ax, measure, x)

    def null_rejection(self, ax: "Axes | None" = None) -> "Axes":
        """How often each test rejects when the marker's odds ratio is 1."""
        return self._draw("planning", "null_rejection", ax)

    def precision(self, ax: "Axes | None" = None) -> "Axes":
        """Each criterion of a sample size against the number of patients."""
        return self._draw("sample_size", "precision", ax)

    def roc_surface(self, ax: "Axes | None" = None, *, model: str | None = None) -> "Axes":
        """The ROC surface of three groups. `ax` must be 3-D."""
        return self._draw("groups", "roc_surface", ax, model)

    def posterior(self, ax: "Axes | None" = None) -> "Axes":
        """Each group's probability against the marker."""
        return self._draw("groups", "posterior", ax)

    def likelihood_ratio(self, ax: "Axes | None" = None) -> "Axes":
        """Each group's likelihood ratio against the marker."""
        return self._draw("groups", "likelihood_ratio", ax)

    def _draw_within(
        self, subgroup: Code | None, name: str, ax: "Axes | None", model: Names
    ) -> "Axes":
        if subgroup is None:
            return self._draw("performance", name, ax, model)
        label, known = str(subgroup_label(self._look.record, subgroup)), self._look.subgroups
        if label not in known:
            offer = suggestion(label, known) if known else "Run compare with by=."
            raise InputError(f"This result has no subgroup {label!r}. {offer}")
        within = Plots(self._look.within(label).record)
        if name not in within.available:
            raise InputError(
                f"The subgroup {label!r} has no {name!r} figure: that needs risks, 50 patients, "
                "both outcomes, and steps that would not single out fewer than five patients."
            )
        from riskgain.report.figures import lettering

        drawn = within._draw("performance", name, ax, model)
        with without_tex():
            lettering.add_title(drawn, f"Subgroup {lettering.name(label)}")
        return drawn

    def _draw(self, module: str, name: str, ax: "Axes | None", *options: Names) -> "Axes":
        if not FIGURES[name].drawable(self._look):
            others = ", ".join(self.available)
            offer = f"Its figures are: {others}." if others else "It has no figures."
            raise InputError(f"This result has nothing for the figure {name!r}. {offer}")
        # Matplotlib takes most of a second to import, so only drawing pays for it.
        draw = getattr(import_module(f"{__name__}.{module}"), name)
        with without_tex():
            return draw(self._look, ax, *options)
