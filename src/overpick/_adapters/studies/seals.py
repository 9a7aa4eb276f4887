"""Which examples a study seals: settled by the first call that asks, and kept from then on."""

import warnings

from optuna.study import Study

from overpick._adapters.studies.layout import Layout
from overpick._adapters.studies.storage import LAYOUT, SEAL, TRIED, keep, kept_by
from overpick._results.checks import proportion, real_number

SEALED_SHARE = 0.25


def settle(study: Study, own: Layout, sealed_share: float | None, is_adaptive: bool) -> Layout:
    """Return `own` with the study's seal. The first trial writes what the others must match."""
    if known := _recorded_layout(study):
        known.require_same_examples(own)
    layout = _sealed_as(_reserved(study) or known, study, own, sealed_share, is_adaptive)
    if not kept_by(study):
        keep(study, layout.stored())
    return layout


def reserve(study: Study, own: Layout, sealed_share: float | None) -> Layout:
    """Like `settle`, for a caller that does not know yet how the examples will be scored."""
    reserved = _reserved(study)
    known = reserved or _recorded_layout(study)
    layout = _sealed_as(known, study, own, sealed_share, is_adaptive=True)
    if reserved is None:
        keep(study, layout.stored(), SEAL)
    return layout


def _reserved(study: Study) -> Layout | None:
    return Layout.loaded(stored) if (stored := kept_by(study, SEAL)) else None


def _recorded_layout(study: Study) -> Layout | None:
    """The study's own, or else that of trials which were added to it."""
    if stored := kept_by(study):
        return Layout.loaded(stored)
    of_trials = (kept_by(trial, LAYOUT) for trial in study.get_trials(False, TRIED))
    return next(map(Layout.loaded, filter(None, of_trials)), None)


def _sealed_as(
    known: Layout | None, study: Study, own: Layout, share: float | None, is_adaptive: bool
) -> Layout:
    if known is None:
        # Added trials of format 1 have no layout, but say what share was sealed from them.
        entries = filter(None, map(kept_by, study.get_trials(False, TRIED)))
        default = next(entries, {}).get("sealed_share", SEALED_SHARE * is_adaptive)
        known = own.sealing(default if share is None else share)
    layout = own.with_seal_of(known, share)
    if is_adaptive and share is None and not layout.sealed_share:
        warnings.warn(
            "This study began without sealed examples and has become adaptive, so its audit can "
            "only say what the best trial scores at most. Give load_study the sampler that the "
            "study began with, or start a new study.",
            stacklevel=4,
        )
    return layout


def checked_share(share: float | None) -> float | None:
    if share is None:
        return None
    return proportion("sealed_share", share) if real_number("sealed_share", share) else 0.0
