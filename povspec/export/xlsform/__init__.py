"""The tool as an XLSForm for ODK and KoboToolbox. tool/submissions/ reads its exports."""
