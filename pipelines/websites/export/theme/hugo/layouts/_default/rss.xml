{{ safeHTML `<?xml version="1.0" encoding="UTF-8"?>` }}
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">
<channel>
<title>{{ site.Title }}</title>
<link>{{ site.Home.Permalink }}</link>
<description>{{ site.Home.Description | default site.Title }}</description>
{{- range first site.Params.feed_length (partialCached "posts.html" .) }}
<item>
<title>{{ .Title }}</title>
<link>{{ .Permalink }}</link>
<guid>{{ .Permalink }}</guid>
{{- if not .Date.IsZero }}
<pubDate>{{ .Date.Format "Mon, 02 Jan 2006 15:04:05 -0700" | safeHTML }}</pubDate>
{{- end }}
{{- with .Params.author }}
<dc:creator>{{ . }}</dc:creator>
{{- end }}
{{- with .Description | default .Params.teaser }}
<description>{{ htmlEscape . }}</description>
{{- end }}
</item>
{{- end }}
</channel>
</rss>
