"""What can go wrong with a published page, as seen by a browser with the network off."""

from pathlib import Path
from urllib.parse import urldefrag, urlparse
from urllib.request import url2pathname

DESKTOP, PHONE = 1280, 390

LAYOUT_FAULTS = r"""(isDesktop) => {
  const faults = [], all = (selector) => [...document.querySelectorAll(selector)];
  const name = (element) => element.closest("[id]").id + ": " + element.textContent.trim().slice(0, 30);
  const overflows = (element) => element.scrollWidth > element.clientWidth + 1;
  if (overflows(document.documentElement)) faults.push("the page is wider than the window");
  for (const table of all("table")) {
    const box = table.parentElement;
    if (overflows(box) && (isDesktop || getComputedStyle(box).overflowX !== "auto"))
      faults.push(`clipped table ${name(table).split(":")[0]}: ${box.scrollWidth} px in ${box.clientWidth}`);
  }
  for (const formula of all(".formula"))
    if (isDesktop && overflows(formula)) faults.push("clipped formula " + name(formula));
  for (const image of all("img")) {
    if (!image.naturalWidth) faults.push("broken image " + image.src);
    if (!image.alt) faults.push("no alt text for " + image.src);
  }
  for (const symbol of all("math"))
    if (/\\[a-zA-Z]/.test(symbol.textContent)) faults.push("unknown TeX in " + name(symbol));
  for (const text of all("main > :is(p, ul, ol), figcaption"))
    if (text.textContent.includes("$")) faults.push("formula left as TeX in " + name(text));
  if (all("h1").length !== 1) faults.push("not exactly one title");
  return faults;
}"""


def faults(browser, path, width, screenshot=None):
    context = browser.new_context(offline=True, viewport={"width": width, "height": 900})
    page, found = context.new_page(), []
    page.on("requestfailed", lambda request: found.append(f"failed request {request.url}"))
    page.on("console", lambda message: message.type == "error" and found.append(f"console: {message.text}"))
    page.goto(path.resolve().as_uri())
    found += page.evaluate(LAYOUT_FAULTS, width >= DESKTOP)
    links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    found += [f"dead link {link}" for link in sorted(set(links)) if _is_dead(link)]
    if screenshot:
        page.screenshot(path=screenshot, full_page=True)
    context.close()
    return found


def _is_dead(link):
    address, anchor = urldefrag(link)
    if not address.startswith("file:"):
        return False
    target = Path(url2pathname(urlparse(address).path))
    return not target.is_file() or bool(anchor) and f'id="{anchor}"' not in target.read_text(encoding="utf-8")
