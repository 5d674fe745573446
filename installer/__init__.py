"""Builds and checks the Windows installer and the Linux bundle. See docs/installing.md."""
