title: Principal Component Analysis, Checked
author: The pcalib contributors

repository:
  # The one setting behind every Binder and repository link, such as
  # https://github.com/OWNER/NAME. The environment variable BOOK_REPOSITORY_URL
  # overrides it. While both are empty the site has no such links.
  url: ""
  branch: HEAD

launch_buttons:
  binderhub_url: https://mybinder.org
  notebook_interface: jupyterlab

execute:
  # Every notebook is executed, but by booktools.execution, which runs them side by
  # side and whose cache notices a change in pcalib/ or data/.
  execute_notebooks: "off"
  stderr_output: warn

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  use_multitoc_numbering: false
  extra_footer: Text under CC BY 4.0, code under the MIT licence. Data files keep their own terms.

latex:
  use_jupyterbook_latex: false

exclude_patterns: [".*", node_modules, mutants, build]

sphinx:
  local_extensions:
    booktools.extension: .
  recursive_update: true
  config:
    # Jupyter Book's list, less the extensions whose scripts no page needs.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_proof
      - sphinxcontrib.bibtex
      - sphinx-mathjax-offline
      - booktools.extension
    include_patterns: ["chapters/*"]
    language: en
    project: pcalib
    proof_title_format: " %t"
    myst_heading_anchors: 4
    nb_merge_streams: true
    nb_render_markdown_format: myst
    bibtex_default_style: plain
    html_context: {default_mode: auto}
    html_domain_indices: false
    html_use_index: false
    html_theme_options:
      footer_content_items: [extra-footer.html]
      # Left unset, this adds a second header, whose hidden button takes over the phone menu.
      navbar_persistent: []
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
      use_fullscreen_button: false
