{{ safeHTML `<?xml version="1.0" encoding="UTF-8"?>` }}
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{{- range .Data.Pages }}{{ if not .Params.noindex }}
<url><loc>{{ .Permalink }}</loc>{{ if not .Lastmod.IsZero }}<lastmod>{{ .Lastmod.Format "2006-01-02" }}</lastmod>{{ end }}</url>
{{- end }}{{ end }}
</urlset>
