"""The Linux bundle, checked in a bare Debian that has no Python."""
