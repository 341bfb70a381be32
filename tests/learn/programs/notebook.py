"""Uses the magics in a real Jupyter kernel. Its argument is the folder of the Python package."""

import sys

from jupyter_client.manager import start_new_kernel

OVERRUN = """%%warpscope --device t4 -- seven
#include "count.h"
__global__ void fill(int* data) { data[threadIdx.x] = 1; }
int main(int argc, char** argv) {
  int* data;
  cudaMalloc(&data, COUNT * sizeof(int));
  fill<<<1, 32>>>(data);
  cudaFree(data);
  printf("%s </iframe>\\n", argv[1]);
}
"""


def execute(code):
    """Gives what the cell printed, what it displayed, and what it put into the next cell."""
    messages = []
    reply = client.execute_interactive(code, output_hook=messages.append, timeout=600)["content"]
    assert reply["status"] == "ok", reply
    contents = [message["content"] for message in messages]
    displayed = {kind: data for content in contents for kind, data in content.get("data", {}).items()}
    return "".join(content.get("text", "") for content in contents), displayed, reply["payload"]


manager, client = start_new_kernel(startup_timeout=300)
try:
    execute(f"import sys; sys.path.append({sys.argv[1]!r})\n%load_ext warpscope")
    execute("%%writefile count.h\n#define COUNT 7")
    printed, displayed, _ = execute(OVERRUN)
    for part in "seven </iframe>", "simulated t4", "error[out-of-bounds]", "--> cell.cu:3:":
        assert part in printed, printed
    page = displayed["text/html"]
    assert "out-of-bounds" in page and page.count("</iframe>") == 1

    _, displayed, (exercise,) = execute("%warpscope learn copy bank-conflicts")
    assert displayed["text/markdown"].startswith("# Bank conflicts")
    assert "Hint 1 of 3" in execute("%warpscope learn hint bank-conflicts 1")[0]
    printed, _, _ = execute(exercise["text"].replace("[kTile][kTile]", "[kTile][kTile + 1]"))
    assert "Passed." in printed, printed
finally:
    manager.shutdown_kernel(now=True)
