"""Readers for sets of captioned images, and the matching of one set's images with another's."""

from cutline.datasets.dataset import Dataset, Entry
from cutline.datasets.read import Source, read_dataset

__all__ = ["Dataset", "Entry", "Source", "read_dataset"]
