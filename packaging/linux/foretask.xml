<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-foretask">
    <comment>Foretask guide or invitation</comment>
    <icon name="foretask"/>
    <glob pattern="*.foretask"/>
    <glob pattern="*.foretask-invitation"/>
  </mime-type>
</mime-info>
