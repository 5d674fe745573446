"""The per-user Windows installer, built on Linux and checked under wine."""
