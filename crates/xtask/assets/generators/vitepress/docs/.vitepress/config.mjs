export default {
  title: "Manual",
  ignoreDeadLinks: true,
  markdown: { lineNumbers: true },
  themeConfig: {
    nav: [{ text: "Guide", link: "/guide/" }],
    sidebar: [{ text: "Guide", items: ["search", "crawling", "headings"].map((it) => ({ text: it, link: `/${it}` })) }],
    editLink: { pattern: "https://example.com/edit/:path" },
  },
};
