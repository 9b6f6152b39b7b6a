"""For whom: subgroups, their tests, and what the answer says of them."""

import numpy as np
import pandas as pd
import pytest
from cohorts import OUTCOMES, simulate
from pytest import approx

import riskgain as rg
from riskgain.report.figures.export import svg


def cohort(n=1200, seed=0):
    data = simulate(n, seed)
    data["sex"] = np.where(data.noise > 0, "F", "M")
    return data


def run(data, outcome="y", **options):
    options = {"risks": ["old", "new"], "cuts": 0.3, "bootstrap": 100, "n_jobs": 1} | options
    return rg.compare(data, outcome, origin="held-out", **options)


def said(result):
    return " ".join(repr(result).split())


def test_each_of_several_columns_is_as_if_alone():
    data = cohort(400)
    both, one = run(data, by=["site", "sex"]), run(data, by="sex")
    assert {row.subgroup for row in one.rows} == {None, "F", "M"}
    assert list(both.tables("subgroups").subgroup[-2:]) == ["sex=F", "sex=M"]
    for label in ("F", "sex=F"):
        for result in (both, one):
            found = result.get("oe_ratio", "new", subgroup=label)
            assert found.estimate == approx(
                data.y[data.sex == "F"].sum() / data.new[data.sex == "F"].sum()
            )
    for test, reference in (("heterogeneity_auc", "old"), ("heterogeneity_oe_ratio", None)):
        found = both.get(test, "new", reference=reference, group="sex")
        assert found.statistic == approx(one.get(test, "new", reference=reference).statistic)


def test_a_level_that_two_columns_share_must_be_named_in_full():
    data = cohort(300).assign(a=lambda d: d.x > 0, b=lambda d: d.m > 0)
    result = run(data, by=["a", "b"], measures="auc")
    level = result.tables("subgroups").level[1]
    assert result.get("auc", "new", subgroup=f"b={level}").n == (data.m > 0).sum()
    with pytest.raises(rg.InputError, match="Several columns"):
        result.get("auc", "new", subgroup=level)


def test_a_list_of_values_is_still_one_column():
    data = cohort(300)
    assert run(data, by=list(data.sex), measures="auc").get("auc", "new", subgroup="F").n > 100


def test_a_row_with_no_subgroup_stays_in_the_whole():
    data = cohort(400)
    data.loc[:49, "sex"] = None
    result = run(data, by="sex", measures="auc")
    assert result.get("auc", "new") == run(data, measures="auc").get("auc", "new")
    assert result.tables("subgroups").n.sum() == 350
    assert "Rows with no 'sex' (50)" in " ".join(result.notes)


def test_the_answer_names_the_group_whose_risks_are_off():
    data = cohort()
    data.loc[data.site == "west", ["old", "new"]] /= 2.4
    result = run(data, by=["sex", "site"])
    assert "Where site is west, the risks from old and new are too low" in said(result)
    assert result.get("heterogeneity_oe_ratio", "new", group="site").p_value < 0.001
    assert result.get("heterogeneity_oe_ratio", "new", group="sex").p_value > 0.05
    assert "Where sex" not in said(result)


def test_the_answer_says_in_whom_the_gain_differs():
    data = cohort(3000)
    data["new"] = data.new.where(data.sex == "F", data.old**1.01 * (1 + data.noise / 100))
    text = said(run(data, by="sex", measures="auc"))
    assert "is not the same for everyone" in text
    assert text.index("where sex is F") < text.index("where sex is M")


def test_many_looks_are_allowed_for():
    data, random = cohort(), np.random.default_rng(3)
    columns = {f"g{i}": random.choice(list("abc"), len(data)) for i in range(12)}
    result = run(data.assign(**columns), by=list(columns), measures=["auc", "brier", "oe_ratio"])
    looks = result.tables("subgroup_looks")
    assert (looks.p_value < 0.05).any() and not looks.stands_out.any()
    assert looks.adjusted_p.min() == approx(min(1, len(looks) * looks.p_value.min()))
    assert f"Allowing for {len(looks)} looks at the subgroups, no difference" in said(result)
    assert "Subgroups were not examined" in said(run(data, measures="auc"))


def test_a_test_says_how_many_subgroups_it_used():
    data = cohort(400)
    data.loc[data.site == "west", "y"] = 0
    test = run(data, by="site", measures="auc").get("heterogeneity_auc")
    assert (test.df, test.note) == (1, "It used 2 of 3 subgroups.")


def test_subgroups_that_share_clusters_covary():
    """Each patient has a row in both subgroups, so the test must be the paired one."""
    left = cohort(500).assign(eye="left", patient=range(500))
    right = left.assign(eye="right", new=left.new * np.exp(0.3 * left.noise).clip(upper=1))
    data = pd.concat([left, right], ignore_index=True)
    result = run(data, by="eye", cluster="patient", measures="auc", bootstrap=0)
    paired = rg.auc(left.y, left.new, reference=right.new, cluster=left.patient)
    assert result.get("heterogeneity_auc").statistic == approx(paired.statistic**2)
    gains = [result.get("auc", reference="old", subgroup=eye) for eye in ("left", "right")]
    unpaired = (gains[0].estimate - gains[1].estimate) ** 2 / sum(gain.se**2 for gain in gains)
    assert paired.statistic**2 > 3 * unpaired


@pytest.mark.parametrize("kind", ["binary", "competing"])
def test_a_subgroups_curves_are_its_own(kind):
    data = cohort(600)
    result = run(data, OUTCOMES[kind], by="sex", bootstrap=0)
    alone = run(data[data.sex == "F"], OUTCOMES[kind], bootstrap=0)
    curves = result.curves("decision").query("subgroup == 'F'")
    both = curves.merge(alone.curves("decision"), on=["model", "threshold"])
    assert len(both) > 10
    for series in ("net_benefit", "treat_all"):
        assert list(both[f"{series}_x"]) == approx(list(both[f"{series}_y"]))
    points = result.curves("calibration_groups").query("subgroup == 'F' and model == 'new'")
    assert points.n.sum() == (data.sex == "F").sum()
    for name in ("calibration", "decision", "decision_gain"):
        assert getattr(result.plot, name)(subgroup="F").get_title() == "Subgroup F"
    assert len(result.plot.decision().lines) == len(alone.plot.decision().lines)
    with pytest.raises(rg.InputError, match="no subgroup 'X'"):
        result.plot.calibration(subgroup="X")


def test_a_forest_prints_its_numbers_and_marks_what_has_no_interval():
    data = cohort(400)
    data.loc[data.site == "west", "y"] = 0
    data.loc[data[data.site == "west"].index[0], "y"] = 1
    result = run(data, by="site", measures="auc")
    ax, north = result.plot.subgroups(), result.get("auc", reference="old", subgroup="north")
    text = svg(ax)
    assert f">{north.n}<" in text and f">{north.events}<" in text
    assert f"{north.estimate:.3f} (" in text and "(no interval)" in text
    assert sorted(line.get_marker() for line in ax.lines if len(line.get_xdata()) == 1) == list(
        "ssx"
    )


def test_imputed_sets_keep_each_subgroups_curves_apart():
    data = simulate(300)
    data["m"] = data.m.mask(data.noise > 1)
    options = {"models": ["x", "x + m"], "imputations": 3, "bootstrap": 0, "n_jobs": 1}
    result = rg.compare(data, "y", by="site", **options)
    points = result.curves("calibration_groups").query("model == 'x + m'")
    sizes = points.groupby(points.subgroup.fillna("all")).n.sum().to_dict()
    assert sizes == {"all": 300, **data.site.value_counts()}
    curves = result.curves("decision")
    overall = set(curves.threshold[curves.subgroup.isna()])
    assert set(curves.threshold) == overall


def test_risks_that_run_backwards_in_a_subgroup_are_not_called_too_extreme():
    data = cohort()
    women = data.sex == "F"
    data.loc[women, "new"] = np.sort(data.new[women])[::-1][data.new[women].rank().astype(int) - 1]
    said = " ".join(str(rg.compare(data, "y", risks="new", by="sex", bootstrap=50)).split())
    assert "Where sex is F, the risks from new are no higher where the true risk is higher" in said
