"""Tables of measurements, read as people and spreadsheets write them."""

from edatui.core.measurements.reader import Measurements, read_measurements

__all__ = ["Measurements", "read_measurements"]
