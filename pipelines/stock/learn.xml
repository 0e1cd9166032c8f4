<pipeline name="Learn templates">
  <description>Learns the templates of the pages that the project holds, and records which one each page fits.</description>
  <step task="learn-templates"/>
  <step task="repository-selector">
    <option name="media_type">text/html</option>
    <option name="media_type">application/xhtml+xml</option>
  </step>
  <step task="feature-extract"/>
  <step task="classify"/>
  <step task="store"/>
</pipeline>
