"""Drawing figures without TeX, whatever the user's Matplotlib settings."""

from contextlib import AbstractContextManager, nullcontext


def without_tex() -> AbstractContextManager[None]:
    """TeX may not be installed, and would take users' names for commands."""
    import matplotlib

    # The settings are global, so they are touched only where they must be.
    if matplotlib.rcParams["text.usetex"]:
        return matplotlib.rc_context({"text.usetex": False})
    return nullcontext()
