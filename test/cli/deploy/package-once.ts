import { ensureBuilt } from '../../../bin/build.js';
import { setup as useTinyModel } from '../../support/tiny-model.ts';
import { packageVariants } from './variants.ts';

/** Packaging is slow, so the test files of this folder share one run of it. */
export default async function setup({ provide }) {
  // This set-up can run before the shared ones, and it packages the build and the model.
  await ensureBuilt();
  useTinyModel();
  const { packaged, stop } = await packageVariants();
  provide('packaged', packaged);
  return stop;
}
