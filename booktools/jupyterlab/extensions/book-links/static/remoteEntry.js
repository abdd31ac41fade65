// A JupyterLab plugin that resolves the book's link fragments, such as #prop-2-1.
//
// JupyterLab resolves only its own heading ids. This file implements the interface of a
// prebuilt extension (a module-federation container) directly, so it needs no bundler.
(() => {
  "use strict";

  const LINK_COMMAND = "rendermime:handle-local-link";
  const NAME_PREFIXES = { Exercise: "ex", Problem: "problem", Figure: "fig" };

  /** Return the anchors that the site gives to the Markdown `source`. */
  function getAnchors(source) {
    const findAll = (pattern) => [...source.matchAll(pattern)];
    const labels = findAll(/^:(?:label|name): *(\S+)|^\((\S+)\)=|^\$\$ *\((\S+)\)/gm);
    const names = findAll(/^(?:#+ |\*\*)(Exercise|Problem|Figure) (\w+(?:\.\d+)?)/gm);
    const slugs = findAll(/^#+ (.*)/gm).map(([, heading]) => getSlug(heading));
    return [
      ...labels.map((match) => match.slice(1).find(Boolean)),
      ...names.map(
        ([, kind, number]) =>
          `${NAME_PREFIXES[kind]}-${getSlug(number.replace(".", "-"))}`,
      ),
      ...slugs,
      ...slugs.map((slug) => slug.replace(/^in-depth-/, "")),
    ];
  }

  function getSlug(heading) {
    return heading
      .trim()
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-");
  }

  /** Expand the last of `cells` and the headings that enclose it. */
  function expandHeadings(cells) {
    let level = Infinity;
    for (const cell of cells.toReversed()) {
      if (cell.model.type !== "markdown") continue;
      const markers = cell.model.sharedModel.getSource().match(/^#+(?= )/gm) ?? [];
      const cellLevel = Math.min(...markers.map((marker) => marker.length));
      if (cellLevel < level && cell.headingCollapsed) cell.headingCollapsed = false;
      level = Math.min(level, cellLevel);
    }
  }

  async function scrollToAnchor(panel, anchor) {
    await panel.context.ready;
    await panel.revealed;
    const cells = panel.content.widgets;
    const cell = cells.find(
      ({ model }) =>
        model.type === "markdown" &&
        getAnchors(model.sharedModel.getSource()).includes(anchor),
    );
    if (!cell) return;
    expandHeadings(cells.slice(0, cells.indexOf(cell) + 1));
    await panel.content.setFragment(`#cell-id=${cell.model.id}`);
    // A cell can hold several paragraphs before the target.
    const target = [...cell.node.querySelectorAll("[id]")].find(
      ({ id }) => id === anchor,
    );
    target?.scrollIntoView();
  }

  const plugin = {
    id: "book-links:plugin",
    autoStart: true,
    activate(app) {
      app.commands.commandExecuted.connect(async (_, { id, args, result }) => {
        if (id !== LINK_COMMAND || !args.id || !args.path?.endsWith(".ipynb")) return;
        await result;
        const panel = [...app.shell.widgets("main")].find(
          (widget) => widget.context?.path === args.path && widget.sessionContext,
        );
        if (panel) await scrollToAnchor(panel, decodeURIComponent(args.id.slice(1)));
      });
    },
  };

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["book-links"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
