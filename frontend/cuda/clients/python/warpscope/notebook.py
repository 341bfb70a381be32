"""The `%%warpscope` and `%warpscope` magics of Jupyter and Colab. `%load_ext warpscope` turns them on."""

from __future__ import annotations

import html
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

PAGE_HEIGHT = 720


def command() -> str:
    """That of the installation which holds this package, or else the one on PATH."""
    beside = [folder / "bin" / "warpscope" for folder in Path(__file__).absolute().parents[4:5]]
    found = next((str(path) for path in beside if path.is_file()), None) or shutil.which("warpscope")
    if found is None:
        raise FileNotFoundError("the command `warpscope` is not on PATH")
    return found


def run_aloud(words: list[str], hidden: str = "") -> None:
    """Prints the command's output as it comes, without `hidden`. A notebook does not see a child's own streams."""
    with subprocess.Popen([command(), *words], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8", errors="replace") as process:
        try:
            for line in process.stdout or []:
                print(line.replace(hidden, ""), end="", flush=True)
        except KeyboardInterrupt:
            process.kill()
            raise


def framed(page: str) -> str:
    """The page's styles and keys stay inside the frame, and its script cannot reach the notebook."""
    return (f'<iframe title="warpscope report" sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
            f'style="width:100%;height:{PAGE_HEIGHT}px;border:1px solid #8884;border-radius:6px"></iframe>')


def lesson_verb(words: list[str]) -> str | None:
    """"check", for `learn check indexing` and for `learn --lessons course check indexing`."""
    if words[:1] != ["learn"]:
        return None
    plain = [word for before, word in zip(words, words[1:]) if before != "--lessons" and not word.startswith("-")]
    return plain[0] if plain else "list"


class Magics:
    def __init__(self, shell: Any) -> None:
        self.shell = shell

    def warpscope(self, line: str, cell: str | None = None) -> None:
        """Runs CUDA on a simulated GPU.

        %%warpscope [FLAGS] [-- ARGUMENTS]   runs the cell as `warpscope run` would, and shows its report and page
        %%warpscope learn check LESSON       checks the cell as the answer to a lesson
        %warpscope learn copy LESSON         shows a lesson, and puts its exercise into a new cell
        %warpscope COMMAND                   runs any other command of warpscope
        """
        words = shlex.split(line)
        with tempfile.TemporaryDirectory(prefix="warpscope-") as name:
            folder = Path(name)
            if cell is not None:
                self.run_cell(words, cell, folder)
            elif lesson_verb(words) == "copy":
                self.start_lesson(words, folder)
            else:
                run_aloud(words)

    def run_cell(self, words: list[str], cell: str, folder: Path) -> None:
        source, page = folder / "cell.cu", folder / "cell.html"
        # The magic has the cell's first line, so this keeps the lines' numbers as the notebook shows them.
        source.write_text("\n" + cell, encoding="utf-8")
        if lesson_verb(words) == "check":
            run_aloud([*words, str(source)], f"{folder}/")
            return
        words = words[1:] if words[:1] == ["run"] else words
        flags = words[:words.index("--")] if "--" in words else words
        # A page that is asked for by name goes there, and not into the notebook.
        own_page = [] if any(flag.partition("=")[0] == "--html" for flag in flags) else ["--html", str(page)]
        run_aloud(["run", str(source), "-I.", *own_page, *words], f"{folder}/")
        if page.exists():
            self.shell.display_pub.publish({"text/html": framed(page.read_text(encoding="utf-8", errors="replace")),
                                            "text/plain": "warpscope's page"})

    def start_lesson(self, words: list[str], folder: Path) -> None:
        copied = subprocess.run([command(), *words, str(folder)], capture_output=True, encoding="utf-8")
        if copied.returncode != 0:
            print(copied.stderr, end="")
            return
        text = (folder / "README.md").read_text(encoding="utf-8-sig", errors="replace")
        self.shell.display_pub.publish({"text/markdown": text, "text/plain": text})
        answer = next(line.split(maxsplit=1)[1] for line in copied.stdout.splitlines() if line.startswith("  edit "))
        check = shlex.join("check" if word == "copy" else word for word in words)
        starter = (folder / Path(answer).name).read_text(encoding="utf-8-sig", errors="replace")
        self.shell.set_next_input(f"%%warpscope {check}\n{starter}")


def load_ipython_extension(shell: Any) -> None:
    shell.register_magic_function(Magics(shell).warpscope, magic_kind="line_cell", magic_name="warpscope")
