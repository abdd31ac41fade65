// Typeset the mathematics of a built site in place: node booktools/typeset.mjs DIRECTORY
//
// It uses the site's own copy of MathJax, so the result matches what math.js produces in
// the browser. A page that is already typeset is left unchanged.
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

// Sphinx's markup: an opening tag, an optional equation number, then delimited TeX.
const MATH_ELEMENT = new RegExp(
  String.raw`(<(?:span|div) class="[^"]*\bmath notranslate[^>]*>\s*` +
    String.raw`(?:<span class="eqno">.*?</span>)?)\\([(\[])([^<]*)\\[)\]]`,
  "g",
);
const FONT_URL = "mathjax/output/chtml/fonts/woff-v2";
// Nearly every formula uses these, so they are requested before the first layout.
const PRELOADED_FONTS = ["Main-Regular", "Math-Italic", "Zero"];

async function loadMathJax(staticDirectory) {
  const require = createRequire(import.meta.url);
  return require(path.join(staticDirectory, "mathjax/node-main.js")).init({
    loader: { load: ["input/tex", "output/chtml", "a11y/assistive-mml"] },
    tex: {
      packages: { "[-]": ["noundefined"] },
      formatError(_, error) {
        throw new Error(error.message);
      },
    },
    chtml: { fontURL: FONT_URL },
  });
}

/** Return `html` with its formulas typeset, and the CSS rules that they need. */
async function typesetPage(mathJax, html, staticUrl, reportError) {
  const { adaptor, output } = mathJax.startup;
  output.clearCache();
  mathJax.texReset();
  const rendered = new Map();
  for (const [, , delimiter, escapedTex] of html.matchAll(MATH_ELEMENT)) {
    const key = delimiter + escapedTex;
    if (rendered.has(key)) continue;
    const tex = adaptor.textContent(adaptor.body(adaptor.parse(escapedTex)));
    try {
      const node = await mathJax.tex2chtmlPromise(tex, { display: delimiter === "[" });
      rendered.set(key, adaptor.outerHTML(node));
    } catch (error) {
      reportError(`${error.message} in ${tex}`);
    }
  }
  if (rendered.size === 0) return html;
  const css = adaptor
    .textContent(mathJax.chtmlStylesheet())
    .replaceAll(FONT_URL, `${staticUrl}/${FONT_URL}`);
  const preloads = PRELOADED_FONTS.map(
    (name) =>
      `<link rel="preload" as="font" crossorigin ` +
      `href="${staticUrl}/${FONT_URL}/MathJax_${name}.woff">`,
  ).join("");
  return html
    .replace("</title>", `</title>${preloads}`)
    .replace(MATH_ELEMENT, (source, opening, delimiter, escapedTex) => {
      const markup = rendered.get(delimiter + escapedTex);
      return markup ? opening + markup : source;
    })
    .replace("</head>", () => `<style class="math-styles">${css}</style></head>`);
}

const siteDirectory = path.resolve(process.argv[2]);
const mathJax = await loadMathJax(path.join(siteDirectory, "_static"));
for (const name of globSync("chapters/*.html", { cwd: siteDirectory })) {
  const file = path.join(siteDirectory, name);
  const html = readFileSync(file, "utf8");
  const typeset = await typesetPage(mathJax, html, "../_static", (message) => {
    console.error(`${name}: ${message}`);
    process.exitCode = 1;
  });
  if (typeset !== html) writeFileSync(file, typeset);
}
