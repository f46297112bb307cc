# Some new AWS accounts refuse a Lambda of more than 512 MB. `import` says when the notes need more.
functions:
  mcp:
    memorySize: 512
  signIn:
    memorySize: 512
