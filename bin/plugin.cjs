// Serverless v3 and osls `require` a plugin, and v4 imports it. Each then calls `new`, so nothing here may be awaited.
const { spawnSync } = require('node:child_process');

if (!require('./build.js').isBuilt()) {
  // Any command builds the checkout first, and names the file and the line of a mistake.
  const command = [require.resolve('./notes-mcp.js'), '--version'];
  if (spawnSync(process.execPath, command, { stdio: ['ignore', 'ignore', 'inherit'] }).status !== 0) process.exit(1);
}

module.exports = require('../build/cli/commands/plugin.js').NotesPlugin;
