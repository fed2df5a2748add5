"""`make docs`: each public name has an entry with text, and a public name with no comment fails the build."""

import ast
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]
HEADERS = ("cuout.h", "cuout/types.h", "cuout/builtin.h", "cuout/cuout.hpp", "cuout/dropin.cuh")
HEADERS += ("cuout/compat/cuPrintf.cuh",)

# Include guards, and the names that only cuout, the compiler or the driver uses.
INTERNAL = re.compile(r"(?i:detail)|_(H|HPP|CUH)$|^CUOUT_(API$|BUILDING_)|^__printf__$|^InitializeInjection$")


def find_public(pattern, files):
    """Returns the public names that the pattern's group matches in the files."""
    names = {name for file in files for name in re.findall(pattern, file.read_text(), re.M)}
    public = {name for name in names if not INTERNAL.search(name)}
    assert public
    return public


def make(*arguments, folder=ROOT):
    return subprocess.run(["make", "-s", *arguments], cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with the reference in docs/, and an installed copy in prefix/."""
    folder = tmp_path_factory.mktemp("reference")
    result = make("install-docs", f"DOCS={folder}/docs", f"PREFIX={folder}/prefix")
    assert result.returncode == 0, result.stderr
    return folder


@pytest.fixture(scope="module")
def entries(built):
    """The name and text of each entry on the page of a topic, struct or class."""
    found = []
    for pattern in ("group*.xml", "struct*.xml", "class*.xml"):
        for page in (built / "docs/xml").glob(pattern):
            for entry in ElementTree.parse(page).iter():
                if entry.tag in ("compounddef", "memberdef", "enumvalue") and entry.get("prot") != "private":
                    name = entry.findtext("name") or entry.findtext("compoundname")
                    found.append((name, "".join(entry.find("briefdescription").itertext()).strip()))
    return found


@pytest.fixture(scope="module")
def documented(entries):
    return {name for name, text in entries if text}


@pytest.fixture(scope="module")
def exported():
    return find_public(r"^ +(\w+);$", (ROOT / "cmake").glob("*.map"))


def test_each_exported_symbol_has_an_entry(documented, exported):
    assert exported - documented == set()


@pytest.mark.parametrize(
    "pattern",
    [r"^#define (\w+)", r"^} (\w+);", r"^enum (cuout_\w+)", r"^typedef .*?\b(cuout_\w+)[;)]"],
    ids=["macro", "struct", "enum", "typedef"],
)
def test_each_public_definition_has_an_entry(documented, pattern):
    assert find_public(pattern, (ROOT / "include" / name for name in HEADERS)) - documented == set()


def test_each_compile_time_switch_has_an_entry(documented):
    headers = [file for file in (ROOT / "include").rglob("*") if file.is_file()]
    assert find_public(r"(?:#ifn?def |defined\()(CUOUT_\w+)", headers) - documented == set()


def test_no_entry_is_empty(entries):
    """Doxygen itself does not report an enumerator that has no comment."""
    assert [name for name, text in entries if not text] == []


def test_no_page_shows_an_internal_name(built):
    pages = list((built / "docs/html").glob("*.html"))
    assert pages
    assert [page.name for page in pages if re.search(r"(?i)cuout_detail|\bv\d+_\d+::", page.read_text())] == []


def test_a_percent_sign_is_shown(built):
    assert re.search(r"%r\b.*%%", (built / "docs/html/group__cuout-outputs.html").read_text())


def test_each_python_name_has_an_entry(built):
    module = ast.parse((ROOT / "python/cuout/__init__.py").read_text())
    (names,) = (ast.literal_eval(node.value) for node in module.body if isinstance(node, ast.Assign))
    fixtures = find_public(r"^@pytest.fixture.*\ndef (\w+)", [ROOT / "python/cuout/fixtures.py"])
    page = (built / "docs/html/python/index.html").read_text()
    with_text = set(re.findall(r'<dt [^>]*id="cuout\.([\w.]+)">\n.*</dt>\n<dd><p>.', page))
    assert {*names, *(f"fixtures.{name}" for name in fixtures)} - with_text == set()


def test_each_exported_symbol_has_an_installed_man_page(built, exported):
    manual = built / "prefix/share/man"
    for name in exported:
        target = re.fullmatch(r"\.so (\S+)\s*", (manual / f"man3/{name}.3").read_text())[1]
        assert name in (manual / target).read_text()
    assert not (manual / "man3/printf.3").exists()
    assert (manual / "man3/cuout_output.3").read_text() == (manual / "man3/cuout_close.3").read_text()


@pytest.mark.parametrize(
    ("file", "line", "addition"),
    [
        ("include/cuout.h", "struct CUmod_st; ", "CUOUT_API int cuout_surprise(void);\n"),
        ("include/cuout/types.h", "#if defined(CUOUT_BUILDING_DLL)", "#define CUOUT_SURPRISE 1\n"),
        ("include/cuout.h", "} cuout_range;", "unsigned surprise;\n"),
        ("python/cuout/_records.py", "    def read(", "    def surprise(self): pass\n"),
    ],
    ids=["function", "macro", "field", "method"],
)
def test_a_public_name_with_no_comment_fails_the_build(tmp_path, file, line, addition):
    for folder in ("docs/api", "include", "python", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "Makefile", tmp_path)
    (tmp_path / file).write_text((ROOT / file).read_text().replace(line, addition + line, 1))
    result = make("docs", folder=tmp_path)
    assert result.returncode != 0
    assert re.search(r"(?i)surprise.* is not documented", result.stderr)
