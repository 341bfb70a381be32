#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image. The package must be made for that image's distribution.
set -euo pipefail
apt-get update
apt-get install -y /autograder/source/warpscope_*.deb
warpscope learn verify /autograder/source/lesson
