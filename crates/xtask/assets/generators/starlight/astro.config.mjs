import starlight from "@astrojs/starlight";

export default {
  integrations: [starlight({ title: "Manual", pagefind: true, editLink: { baseUrl: "https://example.com/edit/" } })],
  image: { service: { entrypoint: "astro/assets/services/noop" } },
};
