"""From a call's options and tables to the models, patients and scheme that it evaluates."""
