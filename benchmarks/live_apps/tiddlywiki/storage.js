// A wiki in one file keeps nothing by itself. This loads its tiddlers from localStorage, and saves them there.
if (location.protocol === "http:" && localStorage.tiddlers) {
  window.$tw = { preloadTiddlers: JSON.parse(localStorage.tiddlers) };
  addEventListener("load", () => $tw.wiki?.addEventListener("change", () => {
    const kept = $tw.wiki.filterTiddlers(`[all[tiddlers]!has[plugin-type]!prefix[$:/temp/]!prefix[$:/state/]]
      -[prefix[$:/boot/]] -[prefix[$:/library/]] -[[$:/StoryList]] -[[$:/HistoryList]]`);
    localStorage.tiddlers = JSON.stringify(kept.map((title) => $tw.wiki.getTiddler(title).getFieldStrings()));
  }));
}
