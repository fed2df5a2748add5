"""The README and docs/: their snippets compile, their links lead somewhere."""

import ast
import json
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
# A link to a file in examples/, a colon, and then a copy of that file.
LISTING = re.compile(r"\]\(\.\./(examples/[^)]*)\):\n\n```\w+\n(.*?)^```$", re.M | re.S)
LISTINGS = dict(listing for page in PAGES for listing in LISTING.findall(page.read_text()))
SNIPPETS = [
    (match[1], match[2], f"{page.name}:{page.read_text().count(chr(10), 0, match.start()) + 1}")
    for page in PAGES
    for match in FENCE.finditer(page.read_text())
]
COMPILED = ("c", "cpp", "cuda")
# The build compiles the files in examples/, so their copies need no compiling here.
TO_COMPILE = [s for s in SNIPPETS if s[0] in COMPILED and s[1] not in LISTINGS.values()]
# What cannot be inside a function: an include, or a kernel or device function on one line or several.
OUTSIDE = re.compile(r"^(?:#include|__global__|__device__).*(?:\n\{\n(?:.*\n)*?\})?", re.M)
TRANSCRIPT_PAGES = ("tutorial", "recipes")


def snippets(*languages):
    return pytest.mark.parametrize("code", [pytest.param(s[1], id=s[2]) for s in SNIPPETS if s[0] in languages])


def compile_cuda(folder, source):
    (folder / "snippet.cu").write_text(source)
    flags = ["-std=c++17", "-arch=sm_75", f"-I{ROOT}/include", f"-I{ROOT}/tests/docs", "-Werror=all-warnings"]
    subprocess.run(["nvcc", *flags, "-c", "snippet.cu"], cwd=folder, check=True)


def test_every_snippet_is_of_a_kind_that_is_checked_or_is_output():
    assert {language for language, _, _ in SNIPPETS} <= {*COMPILED, "python", "sh", "cmake", "json", "console", ""}


@pytest.mark.parametrize("path", LISTINGS)
def test_a_listing_is_a_copy_of_its_file(path):
    assert LISTINGS[path] == (ROOT / path).read_text()


@pytest.mark.parametrize("name", TRANSCRIPT_PAGES)
def test_each_program_is_a_listing(name):
    blocks = FENCE.findall((ROOT / f"docs/{name}.md").read_text())
    programs = {code for language, code in blocks if language in (*COMPILED, "python")}
    assert programs
    assert programs <= set(LISTINGS.values())


@pytest.mark.parametrize("name", TRANSCRIPT_PAGES)
def test_each_transcript_is_run_by_ctest(name):
    sections = re.split(r"^## ", (ROOT / f"docs/{name}.md").read_text(), flags=re.M)
    shown = {section.partition("\n")[0] for section in sections if "```console" in section}
    run = re.findall(rf'add_transcript\({name} \w+ ("[^"]*"|\w+)', (ROOT / "examples/CMakeLists.txt").read_text())
    assert shown
    assert shown == {heading.strip('"') for heading in run}


def test_troubleshooting_quotes_messages_that_the_source_has():
    files = [file for folder in ("src", "cli", "include", "python") for file in (ROOT / folder).rglob("*")]
    source = "".join(file.read_text() for file in files if file.suffix in (".c", ".h", ".hpp", ".py"))
    source = re.sub(r'"\s+"', "", source)  # joins adjacent string literals
    quotes = re.findall(r'"([^"]*)"', (ROOT / "docs/troubleshooting.md").read_text())
    assert quotes
    assert [piece for quote in quotes for piece in quote.split("…") if piece not in source] == []


def test_whole_programs_compile(tmp_path):
    programs = [code for _, code, _ in TO_COMPILE if "int main" in code]
    assert programs
    for program in programs:
        compile_cuda(tmp_path, program)


def test_fragments_compile(tmp_path):
    """Each is the body of a function, but for what `OUTSIDE` matches. Those that take `out` for C++'s get one."""
    source = '#include "given.cuh"\n'
    for number, (language, code, place) in enumerate(TO_COMPILE):
        if "int main" in code:
            continue
        parameter = "cuout::output &out" if language == "cpp" else ""
        page, line = place.split(":")
        source += "\n".join(OUTSIDE.findall(code))
        body = OUTSIDE.sub(lambda match: "\n" * match[0].count("\n"), code)
        source += f'\nvoid snippet{number}({parameter}) {{\n#line {int(line) + 1} "{page}"\n{body}}}\n'
    compile_cuda(tmp_path, source)


@snippets("python")
def test_python_uses_the_packages_names(code):
    public = set(re.findall(r'"(\w+)",', (ROOT / "python/cuout/__init__.py").read_text()))
    used = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Attribute)]
    assert {node.attr for node in used if getattr(node.value, "id", None) == "cuout"} <= public


@snippets("sh")
def test_shell_parses(code):
    subprocess.run(["bash", "-n"], input=code, text=True, check=True)


@snippets("cmake")
def test_cmake_parses(code, tmp_path):
    (tmp_path / "snippet.cmake").write_text(f"if(0)\n{code}endif()\n")
    subprocess.run(["cmake", "-P", tmp_path / "snippet.cmake"], check=True)


@snippets("json")
def test_json_parses(code):
    assert json.loads(code)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", FENCE.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_each_guarantee_names_a_test_that_exists():
    cases = {
        f"{file.stem}.{name}"
        for pattern in ("*.c", "*.cpp", "*.cu")
        for file in (ROOT / "tests").rglob(pattern)
        for name in re.findall(r"CASE\((\w+)\)", file.read_text())
    }
    named = set(re.findall(r"`(?:host\.)?(\w+\.\w+_\w+)`", (ROOT / "docs/guarantees.md").read_text()))
    cases |= {f"compile.{file.stem}" for file in (ROOT / "tests/compile").glob("*.cu")}
    named = {re.sub(r"_(debug|inline)\.", ".", name) for name in named}  # one file, built in several ways
    assert named
    assert named <= cases
