"""The entries that are extracted from a page's HTML."""

from booktools.search import MATH_END, MATH_START, extract_entries

BODY = r"""
<section id="one"><h1>1. One<a class="headerlink">#</a></h1>
  <p>Let <span class="math">\(x\)</span> be</p><div class="math">\[x = 1\]</div>
  <details class="check-mark"><summary>Proved</summary>For all sizes.</details>
  <section id="about"><h2>Theorem 6: a discussion</h2>
    <div class="statement" id="thm-6">
      <p class="admonition-title">Theorem 6: A title</p><p>It holds.</p></div>
    <pre>call_it(x)</pre>
  </section>
  <section id="ex-1-1"><h3>Exercise 1.1: Add</h3><p>Add them.</p>
    <details class="sd-dropdown"><summary>Hint 1</summary><p>Count.</p></details>
    <section id="solution"><details class="fold solution">
      <summary><h4>Solution</h4></summary><p>Two.</p>
      <section id="step"><h5>Step</h5><p>Carry.</p></section>
    </details></section>
  </section>
</section>"""


def test_entries_quote_prose_and_only_index_code_hints_and_solutions():
    entries = extract_entries("chapters/01-one", BODY)
    assert [(e["url"], e["name"], e["text"], e["keywords"]) for e in entries] == [
        ("chapters/01-one.html", "Chapter 1", f"Let {MATH_START}x{MATH_END} be …", ""),
        ("chapters/01-one.html#about", "", "", "call_it"),
        ("chapters/01-one.html#thm-6", "Theorem 6", "It holds.", ""),
        (
            "chapters/01-one.html#ex-1-1",
            "Exercise 1.1",
            "Add them.",
            "carry count solution step two",
        ),
    ]
    assert {entry["page"] for entry in entries} == {"1. One"}


def test_a_workbook_has_one_entry():
    assert len(extract_entries("chapters/workbook-1", BODY)) == 1
