{{- /* A sitemap holds 50,000 URLs at most, and Hugo does not split one. */ -}}
{{- $urls := where .Data.Pages "Params.noindex" "ne" true -}}
{{- $limit := site.Params.sitemap_limit | default 50000 | int -}}
{{- if le (len $urls) $limit -}}
{{ partial "urlset.html" $urls }}
{{- else -}}
{{ safeHTML `<?xml version="1.0" encoding="UTF-8"?>` }}
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{{- range seq (int (math.Ceil (div (float (len $urls)) $limit))) }}
{{- $part := partial "urlset.html" (first $limit (after (mul (sub . 1) $limit) $urls)) }}
<sitemap><loc>{{ (resources.FromString (printf "sitemap_%d.xml" .) $part).Permalink }}</loc></sitemap>
{{- end }}
</sitemapindex>
{{- end }}
