"""The papers that define the measures."""

BAKER = (
    "Baker SG, Cook NR, Vickers A, Kramer BS (2009). Using relative utility curves to evaluate "
    "risk prediction. J R Stat Soc A 172:729–748."
)
BIRKETT = (
    "Birkett NJ (1988). Evaluation of diagnostic tests with multiple diagnostic categories. "
    "J Clin Epidemiol 41:491–494."
)
BRIER = (
    "Brier GW (1950). Verification of forecasts expressed in terms of probability. "
    "Mon Weather Rev 78:1–3."
)
COOK = (
    "Cook NR, Paynter NP (2011). Performance of reclassification statistics in comparing risk "
    "prediction models. Biom J 53:237–258."
)
DELONG = (
    "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: a nonparametric approach. "
    "Biometrics 44:837–845."
)
GLEISS = (
    "Gleiss A, Schemper M (2019). Quantifying degrees of necessity and of sufficiency in "
    "cause-effect relationships with dichotomous and survival outcomes. Stat Med 38:4733–4748."
)
GLEISS_GROUPS = (
    "Gleiss A, Henderson R, Schemper M (2021). Degrees of necessity and of sufficiency: further "
    "results and extensions, with an application to covid-19 mortality in Austria. "
    "Stat Med 40:3352–3366."
)
HANLEY = (
    "Hanley JA, McNeil BJ (1982). The meaning and use of the area under a receiver operating "
    "characteristic (ROC) curve. Radiology 143:29–36."
)
HARRELL = (
    "Harrell FE, Lee KL, Mark DB (1996). Multivariable prognostic models: issues in developing "
    "models, evaluating assumptions and adequacy, and measuring and reducing errors. "
    "Stat Med 15:361–387."
)
HOSMER = (
    "Hosmer DW, Lemeshow S (1980). Goodness of fit tests for the multiple logistic regression "
    "model. Commun Stat Theory Methods 9:1043–1069."
)
ICI = (
    "Austin PC, Steyerberg EW (2019). The Integrated Calibration Index (ICI) and related metrics "
    "for quantifying the calibration of logistic regression models. Stat Med 38:4051–4065."
)
MCCLISH = "McClish DK (1989). Analyzing a portion of the ROC curve. Med Decis Making 9:190–195."
NAKAS = (
    "Nakas CT, Yiannoutsos CT (2004). Ordered multiple-class ROC analysis with continuous "
    "measurements. Stat Med 23:3437–3449."
)
PENCINA_2008 = (
    "Pencina MJ, D'Agostino RB Sr, D'Agostino RB Jr, Vasan RS (2008). Evaluating the added "
    "predictive ability of a new marker: from area under the ROC curve to reclassification and "
    "beyond. Stat Med 27:157–172."
)
PENCINA_2011 = (
    "Pencina MJ, D'Agostino RB Sr, Steyerberg EW (2011). Extensions of net reclassification "
    "improvement calculations to measure usefulness of new biomarkers. Stat Med 30:11–21."
)
PEPE_2008 = (
    "Pepe MS, Feng Z, Huang Y, et al. (2008). Integrating the predictiveness of a marker with its "
    "performance as a classifier. Am J Epidemiol 167:362–368."
)
PEPE_2013 = (
    "Pepe MS, Kerr KF, Longton G, Wang Z (2013). Testing for improvement in prediction model "
    "performance. Stat Med 32:1467–1482."
)
ROSNER = (
    "Rosner B, Glynn RJ (2009). Power and sample size estimation for the Wilcoxon rank sum test "
    "with application to comparisons of C statistics from alternative prediction models. "
    "Biometrics 65:188–197."
)
TJUR = (
    "Tjur T (2009). Coefficients of determination in logistic regression models. A new proposal: "
    "the coefficient of discrimination. Am Stat 63:366–372."
)
UNO = (
    "Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ (2011). On the C-statistics for evaluating "
    "overall adequacy of risk prediction procedures with censored survival data. "
    "Stat Med 30:1105–1117."
)
VAN_CALSTER = (
    "Van Calster B, Van Belle V, Vergouwe Y, et al. (2012). Extending the c-statistic to nominal "
    "polytomous outcomes: the Polytomous Discrimination Index. Stat Med 31:2610–2626."
)
VICKERS = (
    "Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating "
    "prediction models. Med Decis Making 26:565–574."
)
WOLBERS = (
    "Wolbers M, Koller MT, Witteman JCM, Steyerberg EW (2009). Prognostic models with competing "
    "risks: methods and application to coronary risk prediction. Epidemiology 20:555–561."
)
