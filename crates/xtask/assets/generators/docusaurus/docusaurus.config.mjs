export default {
  title: "Manual",
  url: "https://example.com",
  baseUrl: "/",
  onBrokenLinks: "ignore",
  onBrokenAnchors: "ignore",
  markdown: { format: "detect", hooks: { onBrokenMarkdownLinks: "ignore" } },
  presets: [["classic", { docs: { editUrl: "https://example.com/edit/" }, blog: false, pages: false }]],
};
