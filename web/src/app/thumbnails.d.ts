/** Each example's picture as SVG, by id. web/plugins/thumbnails.ts draws them. */
declare module "virtual:thumbnails" {
  const thumbnails: Record<string, string | undefined>;
  export default thumbnails;
}
