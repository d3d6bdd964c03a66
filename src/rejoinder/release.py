"""The version, where both the build and a checkpoint can read it."""

VERSION = "0.4.0"
