"""An Optuna sampler that asks edatui."""

from edatui_optuna.sampler import EdatuiSampler

__all__ = ["EdatuiSampler"]
