"""The mathematics: arrays in, frozen values out. It knows no names, files or widgets."""
