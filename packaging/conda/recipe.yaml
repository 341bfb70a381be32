# `scripts/package --conda` builds this from the self-contained archive.
package:
  name: warpscope
  version: ${{ env.get("WARPSCOPE_VERSION") }}

source:
  path: ${{ env.get("WARPSCOPE_ARCHIVE") }}

build:
  script:
    - cp -a bin include lib share "$PREFIX"
    - sed "s/x86_64/$(uname -m)/" "$RECIPE_DIR/clang.cfg" >"$PREFIX/lib/warpscope/bundled/bin/clang.cfg"
  # The archive finds its files from wherever it is.
  dynamic_linking:
    binary_relocation: false
  prefix_detection:
    ignore: true

requirements:
  run:
    - __glibc >=${{ env.get("WARPSCOPE_GLIBC") }}
    - gxx 13.*

tests:
  - script:
      - warpscope run --quiet "$PREFIX/share/doc/warpscope/kernels/transpose.cu"

about:
  summary: A GPU in software that explains itself
