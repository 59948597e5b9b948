<urlset><url><loc><![CDATA[/a]]>&amp;b</loc></url><sitemap>/c</sitemap><entry><link href="/d"/></entry></urlset>
