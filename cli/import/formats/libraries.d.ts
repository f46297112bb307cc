declare module 'downdoc' {
  export default function downdoc(asciidoc: string, options: { attributes: Record<string, string> }): string;
}

// Its own types are declared under another name, and need the browser's globals.
declare module '@mixmark-io/domino' {
  export interface Element {
    textContent: string;
    innerHTML: string;
    children: ArrayLike<Element>;
    /** Text and comments have none. */
    tagName?: string;
    firstChild: Element | null;
    nextSibling: Element | null;
    parentNode: Element | null;
    /** A `<template>` keeps its children here. */
    content?: Element;
    getAttribute(name: string): string | null;
    setAttribute(name: string, value: string): void;
    hasAttribute(name: string): boolean;
    querySelector(selector: string): Element | undefined;
    querySelectorAll(selector: string): ArrayLike<Element>;
    remove(): void;
    replaceWith(text: string): void;
  }
  export function createIncrementalHTMLParser(): {
    end(html: string): void;
    /** Parses until `shouldPause`, and says whether there is more. */
    process(shouldPause: () => boolean): boolean;
    document(): { documentElement: Element };
  };
}
