<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <!-- By name only: an encrypted file has no bytes to know it by. -->
  <mime-type type="application/x-keepsake">
    <comment>Keepsake vault</comment>
    <comment xml:lang="zh_CN">Keepsake 记忆库</comment>
    <icon name="keepsake"/>
    <glob pattern="*.keepsake"/>
  </mime-type>
</mime-info>
