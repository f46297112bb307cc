// Serverless loads plugins with `require` and awaits what it gets, which lets the plugin itself be an ES module.
module.exports = import('./build.js').then(async ({ ensureBuilt }) => {
  await ensureBuilt();
  return (await import('../build/cli/commands/plugin.js')).NotesPlugin;
});
