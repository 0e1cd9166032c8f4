<pipeline name="Migrate a site">
  <description>Crawls a site, keeps each page's content, and writes a new site with its redirects and a report.</description>

  <!-- Crawl. What is as it was last time is not stored again, since the next stages have reworked it. -->
  <step task="web-selector">
    <option name="start_url">${project.start_url}</option>
    <option name="scripts">auto</option>
  </step>
  <step task="source-changed">
    <on outcome="no" bin="output"/>
  </step>
  <step task="store" id="store-source"/>
  <step task="record-crawl"/>

  <!-- Take each page's content out of its template. An offline run begins here. -->
  <step task="learn-templates"/>
  <step task="repository-selector">
    <option name="media_type">text/html</option>
    <option name="media_type">application/xhtml+xml</option>
    <option name="from_source">true</option>
  </step>
  <step task="feature-extract"/>
  <step task="classify"/>
  <step task="extract-content"/>
  <step task="survey-page"/>
  <step task="store"/>

  <!-- Write the new site. -->
  <step task="plan-addresses"/>
  <step task="address-selector"/>
  <step task="rewrite-links"/>
  <step task="write-page"/>
  <step task="publish-export"/>
</pipeline>
