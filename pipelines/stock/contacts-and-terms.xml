<pipeline name="Contacts and terms">
  <description>Collects e-mail addresses, telephone numbers, names and terms from the stored pages, into bins.</description>
  <step task="repository-selector">
    <option name="media_type">text/html</option>
    <option name="media_type">application/xhtml+xml</option>
    <option name="media_type">text/plain</option>
  </step>
  <step task="split-blocks"/>
  <step task="split-streams"/>
  <step task="split-tokens">
    <on outcome="parent" step="chunk-tokens"/>
  </step>

  <!-- Each token. -->
  <step task="flag-tokens"/>
  <step task="normalise-form"/>
  <step task="has-flag" id="is-email">
    <option name="flag">email</option>
    <on outcome="yes" bin="emails"/>
    <on outcome="no" step="is-link-text"/>
  </step>
  <step task="has-flag" id="is-link-text">
    <option name="flag">in-link</option>
    <on outcome="yes" bin="trash"/>
    <on outcome="no" step="is-term"/>
  </step>
  <step task="test-form" id="is-term">
    <option name="pattern">^\pL[\pL\pM-]{5,}$</option>
    <on outcome="yes" bin="terms"/>
  </step>

  <!-- Each sentence, once its tokens are flagged. -->
  <step task="chunk-tokens">
    <option name="rule"><![CDATA[digits = <"+"|"(">? <number> (<"("|")"|"-"|"/">? <number>){0,5}]]></option>
    <option name="rule"><![CDATA[name = <capitalised & !in-link & !in-heading & !"the" & !"a">{2,}]]></option>
  </step>
  <step task="has-flag" id="is-name">
    <option name="flag">name</option>
    <on outcome="yes" bin="names"/>
    <on outcome="no" step="is-phone"/>
  </step>
  <step task="test-form" id="is-phone">
    <option name="pattern">^(\+|\(?0|\(?\d{3}[)-])([\s()/-]*\d){7,13}$</option>
    <on outcome="yes" bin="phones"/>
  </step>
</pipeline>
