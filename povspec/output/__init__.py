"""Outputs are written whole or not at all, and never over a file that povspec did not write."""

from povspec.output.files import replacing, write_new
from povspec.output.folders import MANIFEST, Output, check_folder, write_folders

__all__ = ["MANIFEST", "Output", "check_folder", "replacing", "write_folders", "write_new"]
