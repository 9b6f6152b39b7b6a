"""Every kind of model: supplied risks, regressions, panels and learners; and imputation."""
