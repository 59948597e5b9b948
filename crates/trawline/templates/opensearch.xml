<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>Trawline</ShortName>
  <Description>Search the sites at {{ origin }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image width="16" height="16" type="image/svg+xml">{{ origin }}/assets/icon.svg</Image>
  <Url type="text/html" method="get" template="{{ origin }}/?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" method="get" template="{{ origin }}/suggest?q={searchTerms}"/>
  <Url type="application/opensearchdescription+xml" rel="self" template="{{ origin }}/opensearch.xml"/>
</OpenSearchDescription>
