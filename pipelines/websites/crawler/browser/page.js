// Runs in every page before its own scripts, to tell when it has settled and what it then shows.
(() => {
  const QUIET_MS = 30, LONGEST_TIMER_MS = 2000, DEEPEST_TIMER = 3, LONGEST_WAIT_MS = 4000;
  const MORE = /^\W*(?:(?:load|show|view|see) (?:\d+ )?(?:more|older|all)|more|older|mehr|weitere|(?:voir|afficher|charger) plus|(?:cargar|ver|mostrar) m[aá]s|meer)(?![a-z])/i;
  const [later, cancel, now] = [setTimeout.bind(window), clearTimeout.bind(window), performance.now.bind(performance)];
  const timers = new Set(), roots = [], links = new Set();
  let depth = 0, changed = now(), watchesScrolling = false, size = -1;

  // A timer that sets itself again for ever is a clock, and nothing to wait for.
  window.setTimeout = (work, ms, ...rest) => {
    if (typeof work !== "function" || ms > LONGEST_TIMER_MS) return later(work, ms, ...rest);
    const own = depth + 1, id = later(() => {
      timers.delete(id);
      depth = own;
      try { work.apply(window, rest); } finally { later(() => depth = 0); }
    }, ms);
    if (own <= DEEPEST_TIMER) timers.add(id);
    return id;
  };
  window.clearTimeout = id => { timers.delete(id); cancel(id); };

  const observer = new MutationObserver(changes => {
    changed = now();
    if (size < 0) return;
    for (const node of changes.flatMap(change => [...change.addedNodes]).filter(node => node.matches))
      [node, ...node.querySelectorAll("a")].filter(each => each.matches("a[href]")).forEach(link => links.add(String(link.href)));
  });
  const observe = root => observer.observe(root, {childList: true, characterData: true, subtree: true});
  observe(document);
  const before = (owner, name, note) => {
    const original = owner[name];
    owner[name] = function (...given) { const result = original.apply(this, given); note(result, ...given); return result; };
  };
  before(Element.prototype, "attachShadow", root => { roots.push(root); observe(root); });
  before(IntersectionObserver.prototype, "observe", () => watchesScrolling = true);
  before(EventTarget.prototype, "addEventListener", (_, type) => watchesScrolling ||= type === "scroll");
  delete Navigator.prototype.serviceWorker;

  const all = selector => [document, ...roots].flatMap(root => [...root.querySelectorAll(selector)]);

  // A route in a fragment is spelled as a parameter, since the crawl's URLs have no fragments.
  const spelled = href => {
    const parts = /^([^#]*)#(!?\/[^#]*|![^#]+)(#.*)?$/.exec(href);
    if (!parts || new URL(href).origin !== location.origin) return null;
    let [, page, route, anchor = ""] = parts;
    const place = /\?id=([^&]*)$/.exec(route);
    if (place && (window.$docsify || document.getElementById(place[1]))) [route, anchor] = [route.slice(0, place.index), `#${place[1]}`];
    if (/^!?\/$/.test(route)) return page + anchor;
    return `${page}${page.includes("?") ? "&" : "?"}cpf-route=${encodeURIComponent(route).replaceAll("%2F", "/")}${anchor}`;
  };

  // Open shadow roots and slots are copied as they show. Scripts have done their work.
  const copy = (node, into, inert) => {
    const tag = node.localName;
    if (tag === "script" && !/json/.test(node.type)) return;
    if (tag === "noscript" || (tag === "style" && node.getRootNode() !== document)) return;
    if (tag === "meta" && (node.hasAttribute("charset") || /content-type/i.test(node.httpEquiv))) return;
    if (tag === "slot" && node.getRootNode() !== document) return node.assignedNodes({flatten: true}).forEach(each => copy(each, into, inert));
    const twin = into.appendChild(inert.importNode(node, false));
    const route = tag === "a" && typeof node.href === "string" && node.href.includes("#") && spelled(node.href);
    if (route) twin.setAttribute("href", route);
    for (const child of (node.shadowRoot ?? node).childNodes) copy(child, twin, inert);
  };

  const unfold = () => {
    const found = all("a[href]").map(link => String(link.href));
    found.forEach(href => links.add(href));
    const grown = links.size + document.body.textContent.length, isNew = grown !== size;
    size = grown;
    if (!isNew) return false;
    const button = all("button, [role=button], a:not([href]), a[href='#'], a[href^='javascript:']").find(each =>
      each.textContent.length < 60 && MORE.test(each.textContent) && each.checkVisibility() && !each.disabled
      && !(each.form && each.type === "submit") && !each.closest("nav, header, dialog, [role=dialog]"));
    const scrolls = watchesScrolling || window.onscroll;
    if (button) button.click();
    else if (scrolls) { scrollTo(0, document.documentElement.scrollHeight); dispatchEvent(new Event("scroll")); }
    changed = now() + QUIET_MS;
    return Boolean(button || scrolls);
  };

  Object.defineProperty(window, "cpf", {value: {
    quiet: () => new Promise(done => {
      const began = changed = Math.max(changed, now() - QUIET_MS / 2);
      const look = () => {
        const isQuiet = !timers.size && now() - changed >= QUIET_MS;
        document.readyState === "complete" && (isQuiet || now() - began > LONGEST_WAIT_MS) ? done(true) : later(look, 5);
      };
      later(look, 5);
    }),
    // Press "load more" or scroll to the end, and return whether there was anything to do.
    unfold: () => Boolean(document.body) && unfold(),
    markup: (asked, longest) => {
      const inert = document.implementation.createHTMLDocument(), holder = inert.createElement("div");
      copy(document.documentElement, holder, inert);
      const head = holder.querySelector("head") ?? holder.firstChild;
      const add = (tag, attributes) => head.append(Object.assign(inert.createElement(tag), attributes));
      if (!holder.querySelector("base[href]") && location.href.split("#")[0] !== asked) add("base", {href: document.baseURI});
      // A list may have given up its first links for later ones.
      all("a[href]").forEach(link => links.delete(String(link.href)));
      links.forEach(href => add("link", {rel: "related", href: spelled(href) ?? href}));
      const markup = `<!DOCTYPE html>${holder.innerHTML}`;
      return markup.length > longest ? null : markup.toWellFormed();
    },
  }});
})();
